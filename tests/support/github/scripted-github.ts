// The repository me/app on a GitHub of our own, on loopback. gh speaks plain HTTP to github.localhost, and finds us as its proxy.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach } from '@jest/globals';
import type { Project } from '../project.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Json = Record<string, any>;

const SITE = 'http://github.localhost/me/app';
const PAGE = 2;
/** `npm run test:gh` names a real one. */
const GH = process.env.RALPH_TEST_GH
  ? `'${process.env.RALPH_TEST_GH}'`
  : `'${process.execPath}' '${resolve('tests/support/github/stand-in-gh.js')}'`;

const endings: (() => void)[] = [];
afterEach(() => endings.splice(0).forEach((end) => end()));

export class ScriptedGitHub {
  readonly issues: Json[] = [];
  readonly pulls: Json[] = [];
  readonly milestones = [{ number: 7, title: 'Spring' }];
  readonly roles: Record<string, string> = { me: 'admin', helper: 'triage' };
  /** What is logged in to, as gh's token. */
  token = 'dummy';
  isDown = false;

  /** Gives the project a `gh` that talks to us, and an origin that is ours for gh and a bare repository for git. */
  static async serve(project: Project): Promise<ScriptedGitHub> {
    const github = new ScriptedGitHub();
    const server = createServer(async (request, response) => {
      const [status, body, link] = await github.answer(request);
      response
        .writeHead(status, { 'content-type': 'application/json', ...(link && { link }) })
        .end(JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const env = `PATH=/usr/bin:/bin HOME='${project.notes}' GH_HOST=github.localhost GH_TELEMETRY=false DO_NOT_TRACK=1 HTTP_PROXY=${proxy} HTTPS_PROXY=${proxy}`;
    project.leaveNote('token', github.token);
    project.leaveNote(
      'bin/gh',
      `#!/bin/sh\nexec /usr/bin/env -i ${env} GH_TOKEN="$(cat '${project.notes}/token')" ${GH} "$@"\n`,
    );
    project.leaveNote('bin/local-ssh', `#!/bin/sh\ncd '${project.notes}' && exec sh -c "git \${2#git-}"\n`);
    project.git('clone', '-q', '--bare', '.', join(project.notes, 'me/app.git'));
    project.git('remote', 'add', 'origin', 'git@github.localhost:me/app.git');
    project.git('config', 'core.sshCommand', join(project.notes, 'bin/local-ssh'));
    project.git('config', 'ssh.variant', 'simple');

    const { PATH } = process.env;
    process.env.PATH = project.env.PATH;
    endings.push(() => {
      process.env.PATH = PATH;
      server.close().closeAllConnections();
    });
    return github;
  }

  /** `blockedBy` and `subIssues` hold numbers, and `events` what GitHub lists for it. */
  addIssue(fields: Json = {}): Json {
    const number = this.issues.length + 1;
    const { labels = [], blockedBy = [], subIssues = [] } = fields;
    const issue = {
      ...{ number, title: `Issue ${number}`, body: null, state: 'open', html_url: `${SITE}/issues/${number}` },
      ...{ user: { login: 'me' }, author_association: 'OWNER', events: [], blockedBy, subIssues, ...fields },
      labels: labels.map((name: string) => ({ name })),
      issue_dependencies_summary: { blocked_by: blockedBy.length },
      sub_issues_summary: { total: subIssues.length },
    };
    this.issues.push(issue);
    return issue;
  }

  private async answer(request: IncomingMessage): Promise<[number, unknown, string?]> {
    const url = new URL(request.url ?? '', 'http://api.github.localhost');
    const body = JSON.parse((await text(request)) || '{}') as Json;
    if (this.isDown) return [503, { message: 'Unavailable' }];
    if (request.headers.authorization !== `token ${this.token}`) return [401, { message: 'Bad credentials' }];
    const route = `${request.method} ${url.pathname.replace('/repos/me/app/', '')}`;
    const found = route === 'POST /graphql' ? this.graphql(body) : this.rest(route, url.searchParams, body);
    if (!Array.isArray(found)) return found ? [200, found] : [404, { message: 'Not Found' }];
    const page = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', String(page + 1));
    return [
      200,
      found.slice((page - 1) * PAGE, page * PAGE),
      found.length > page * PAGE ? `<${url}>; rel="next"` : undefined,
    ];
  }

  private rest(route: string, query: URLSearchParams, body: Json): Json | undefined {
    const [, name = ''] = route.split('/');
    const issue = this.issues[Number(name) - 1];
    const numbered = (numbers?: number[]): Json[] | undefined => numbers?.map((number) => this.issues[number - 1]!);
    switch (route.replace(/\/[^/]+/, '/*')) {
      case 'GET issues':
        return this.issues.filter(
          ({ state, labels, milestone }) =>
            state === query.get('state') &&
            [null, String(milestone)].includes(query.get('milestone')) &&
            (query.get('labels')?.split(',') ?? []).every((label) => labels.some((each: Json) => each.name === label)),
        );
      case 'GET issues/*':
        return issue;
      case 'GET issues/*/events':
        return issue?.events;
      case 'GET issues/*/sub_issues':
        return numbered(issue?.subIssues);
      case 'GET issues/*/dependencies/blocked_by':
        return numbered(issue?.blockedBy);
      case 'GET milestones':
        return this.milestones;
      case 'GET collaborators/*/permission':
        return { permission: this.roles[name] === 'admin' ? 'admin' : 'read', role_name: this.roles[name] ?? 'read' };
      case 'GET pulls':
        return this.pulls.filter(({ head }) => query.get('head') === (head.includes(':') ? head : `me:${head}`));
      case 'POST pulls': {
        const number = this.pulls.length + 1;
        this.pulls.push({ ...body, number, node_id: `PR_${number}`, html_url: `${SITE}/pull/${number}` });
        return this.pulls.at(-1);
      }
      case 'PATCH pulls/*':
        return Object.assign(this.pulls[Number(name) - 1]!, body);
      default:
        return undefined;
    }
  }

  private graphql({ query, variables }: Json): Json {
    if (query.includes('RepositoryInfo'))
      return { data: { repository: { url: SITE, defaultBranchRef: { name: 'main' } } } };
    if (query.includes('lastEditedAt'))
      return { data: { repository: { issue: { lastEditedAt: this.issues[variables.number - 1]?.editedAt ?? null } } } };
    const pull = this.pulls.find(({ node_id }) => node_id === variables.id);
    const change = /markPullRequestReadyForReview|convertPullRequestToDraft/.exec(query)?.[0];
    if (!pull || !change) return { errors: [{ message: 'The scripted GitHub does not know this query.' }] };
    pull.draft = change.endsWith('Draft');
    return { data: { [change]: { clientMutationId: null } } };
  }
}
