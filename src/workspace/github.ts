// The GitHub repository that is origin, through the user's own `gh` and its log-in.
import { execa } from 'execa';
import which from 'which';
import { UsageError } from '../lib/errors.js';
import { redact } from '../lib/secrets/redact.js';
import { oneLine } from '../lib/text.js';
import { Git } from './git/git.js';

const TIMEOUT_MS = 120_000;
const OLDEST_MAJOR = 2;
const NEEDS_LOG_IN = 4;
/** A user's settings must not colour what we parse, nor ask anything. */
const PLAIN = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  GH_DEBUG: undefined,
};

export class GitHubError extends Error {
  constructor(
    message: string,
    readonly exitCode?: number,
  ) {
    super(message);
  }

  /** The HTTP status, if GitHub answered. */
  get status(): number | undefined {
    return Number(/\bHTTP (\d{3})/.exec(this.message)?.[1]) || undefined;
  }
}

/**
 * All but finding the repository goes through `gh api`. The other commands ask for fields that GitHub retires,
 * which broke `gh pr edit` in the versions that Debian and Ubuntu ship.
 */
export class GitHub {
  private constructor(
    private readonly gh: (args: string[], input?: string) => Promise<string>,
    readonly url: URL,
    readonly defaultBranch: string | undefined,
  ) {}

  /** Throws a UsageError for what the user has to mend. `neededBy` is the flag or command that needs GitHub. */
  static async open(root: string, neededBy: string, secrets: string[] = []): Promise<GitHub> {
    if (!(await which('gh', { nothrow: true })))
      throw new UsageError(`${neededBy} needs GitHub's \`gh\` on PATH. Install it, then run \`gh auth login\`.`);
    const git = new Git(root);
    const origin = await git.try(['remote', 'get-url', 'origin']);
    if (!origin.ok)
      throw new UsageError(`${neededBy} needs a remote named origin. Add it with \`git remote add origin URL\`.`);
    const gh = (args: string[], input = ''): Promise<string> => runGh(root, args, input, secrets);
    const version = /version (\d+\.\d+)/.exec(await gh(['--version']))?.[1];
    if (parseInt(version ?? '') < OLDEST_MAJOR)
      throw new UsageError(`${neededBy} needs gh ${OLDEST_MAJOR}.0 or later, and this is ${version}. Update it.`);

    // Among several remotes gh prefers `upstream`. Alone, it also sees through an SSH alias for the host.
    const named =
      (await git.run(['remote'])) === 'origin' ? [] : [origin.stdout.trim().replace(/^(https?:\/\/)[^/]*@/, '$1')];
    try {
      const found = await gh(['repo', 'view', '--json=url,defaultBranchRef', '--', ...named]);
      const { url, defaultBranchRef } = JSON.parse(found) as { url: string; defaultBranchRef?: { name: string } };
      return new GitHub(gh, new URL(url), defaultBranchRef?.name);
    } catch (error) {
      throw error instanceof GitHubError ? asUsersProblem(error, neededBy) : error;
    }
  }

  /** As `owner/name`. */
  get name(): string {
    return this.url.pathname.slice(1);
  }

  /** `path` is below the repository, as in `issues/12`. */
  async request<T>(method: 'GET' | 'POST' | 'PATCH', path: string, body?: object, repository = this.name): Promise<T> {
    const input = body ? ['--input=-'] : [];
    return JSON.parse(await this.api([`--method=${method}`, ...input, `repos/${repository}/${path}`], body)) as T;
  }

  /** Every page. */
  async list<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const search = new URLSearchParams({ ...query, per_page: '100' }).toString();
    const lines = await this.api(['--paginate', '--jq=.[] | @json', `repos/${this.name}/${path}?${search}`]);
    return lines ? lines.split('\n').map((line) => JSON.parse(line) as T) : [];
  }

  async graphql<T>(query: string, variables: object): Promise<T> {
    return (JSON.parse(await this.api(['--input=-', 'graphql'], { query, variables })) as { data: T }).data;
  }

  private api(args: string[], body?: object): Promise<string> {
    return this.gh(['api', `--hostname=${this.url.hostname}`, ...args], body && JSON.stringify(body));
  }
}

async function runGh(cwd: string, args: string[], input: string, secrets: string[]): Promise<string> {
  const result = await execa('gh', args, { cwd, env: PLAIN, input, timeout: TIMEOUT_MS, reject: false });
  if (!result.failed) return result.stdout.trim();
  // GitHub gives its reasons for refusing a request in the body alone.
  const reasons = /"errors":\s*\[.*?"message":\s*"(.*?)"/s.exec(result.stdout)?.[1] ?? '';
  const said = result.stderr || (result.shortMessage ?? '');
  const message = `gh ${args[0]} failed: ${said} ${said.includes(reasons) ? '' : reasons}`;
  throw new GitHubError(oneLine(redact(message, secrets), 600), result.exitCode);
}

/** Anything else, such as a network that is down, may pass by itself. */
function asUsersProblem(error: GitHubError, neededBy: string): Error {
  if (/none of the git remotes|Could not resolve to a Repository|expected the .* format/i.test(error.message))
    return new UsageError(`${neededBy} needs origin to be a GitHub repository that you can see. ${error.message}`);
  if (error.exitCode === NEEDS_LOG_IN || error.status === 401)
    return new UsageError(
      `${neededBy} needs gh to be logged in. Run \`gh auth login\`, or set GH_TOKEN to a valid token.`,
    );
  return error;
}
