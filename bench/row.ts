export interface Row {
  name: string;
  value: string;
  target?: string;
  met?: boolean;
}
