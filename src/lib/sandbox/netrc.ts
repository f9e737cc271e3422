// Git reads `~/.netrc` through curl, and not through a credential helper.

/** A macro runs to the next blank line, and a comment to the end of its own. */
const NO_ENTRY = /^\s*macdef\b[^]*?(\n\s*\n|(?![^]))|^\s*#.*/gm;
const WORD = /"((?:\\.|[^"\\])*)"|\S+/g;

/** The answer to a request of git's credential protocol. It is empty unless an entry names that very host. */
export function answerFromNetrc(netrc: string, request: string): string {
  const field = (name: string): string | undefined => new RegExp(`^${name}=(.*)`, 'm').exec(request)?.[1];
  const [host, user] = [field('host')?.replace(/:\d+$/, '').toLowerCase(), field('username')];
  const { login = user, password } =
    parseEntries(netrc).find(
      (entry) => host && entry.machine?.toLowerCase() === host && (!user || !entry.login || entry.login === user),
    ) ?? {};
  return password ? `username=${login ?? ''}\npassword=${password}\n` : '';
}

function parseEntries(netrc: string): Partial<Record<string, string>>[] {
  const words = Array.from(
    netrc.replace(NO_ENTRY, '').matchAll(WORD),
    ([word, quoted]) => quoted?.replace(/\\(.)/g, '$1') ?? word,
  );
  const entries: Partial<Record<string, string>>[] = [];
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === 'machine' || word === 'default') entries.push({});
    const entry = entries.at(-1);
    if (entry && ['machine', 'login', 'password', 'account'].includes(word)) entry[word] = words.shift();
  }
  return entries;
}
