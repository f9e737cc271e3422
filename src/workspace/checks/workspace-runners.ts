// pnpm, Turborepo and Yarn 1 give up at the first package that fails, which hides the failures of the others.
// pnpm's setting for that is no use here: in the environment, it also makes a plain `pnpm run` exit 0 after a failure.

/** Each makes a runner go on, and say which package wrote what. Yarn 1 cannot, but npm reads the same workspaces. */
const REWRITES: [RegExp, string][] = [
  [/(?<=^|[\s;&])pnpm(?= (?:[^;&|\n]* )?(?:-r|--recursive|recursive|-F|--filter)[ =])/g, '$& --no-bail --stream'],
  [/(?<=^|[\s;&])turbo (?![^;&|\n]*--continue)[^;&|\n]*?(?= -- | *[;&|\n])/g, '$& --continue'],
  [/(?<=^|[\s;&])yarn workspaces run ([\w:-]+)/g, 'npm run $1 --workspaces --'],
];
const SCRIPT_CALL = /(?<=^|&& *)(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)(?= *(?:$|&&))/g;

/** A script as one shell command, with those before and after it and those that it simply calls. */
function inline(name: string, scripts: Map<string, string>, callers: string[] = []): string {
  const path = [...callers, name];
  return [`pre${name}`, name, `post${name}`]
    .flatMap((key) => scripts.get(key) ?? [])
    .map((body) =>
      body.replace(SCRIPT_CALL, (call, other: string) =>
        scripts.has(other) && !path.includes(other) ? inline(other, scripts, path) : call,
      ),
    )
    .map((body) => `( ${body}\n)`)
    .join(' && ');
}

/** A command that runs a package script through every package. Undefined if the script has no runner that gives up. */
export function rewriteForEveryPackage(name: string, scripts: Map<string, string>): string | undefined {
  const script = inline(name, scripts);
  const rewritten = REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), script);
  return rewritten === script ? undefined : `PATH="$PWD/node_modules/.bin:$PATH"\n${rewritten}`;
}
