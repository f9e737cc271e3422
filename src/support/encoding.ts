export interface Decoded {
  text: string;
}

export function decode(content: Buffer): Decoded {
  return { text: new TextDecoder().decode(content) };
}
