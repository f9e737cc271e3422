/** Where a field and its value stand in the text. */
export interface Slot {
  name: string;
  nameStart: number;
  /** `other` is a list, a table or a block of text, which a tick never replaces. */
  kind: 'scalar' | 'alias' | 'other';
  start: number;
  /** Negative where the parser does not tell. */
  end: number;
}

/** Where a value stands in the text. Only a table has slots. */
export interface Layout {
  start: number;
  braces: boolean;
  slots: Slot[];
}

export type Path = (string | number)[];

/** A parsed JSON or YAML file. */
export interface Document {
  format: 'json' | 'yaml';
  /** Every scalar is null or the text that was written, so that the id `1.10` stays apart from `1.1`. */
  data: unknown;
  layoutAt(path: Path): Layout | undefined;
}
