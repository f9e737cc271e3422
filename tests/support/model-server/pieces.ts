/** Real streams split text anywhere, even in the middle of a tag. */
export function pieces(text: string): string[] {
  const characters = [...text];
  const cut = Math.max(0, characters.length - 5);
  return [characters.slice(0, cut).join(''), characters.slice(cut).join('')].filter(Boolean);
}
