import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { buildNotification, webhookBody } from '../../../src/reporting/notify/message.js';
import { notify } from '../../../src/reporting/notify/send.js';
import { Recording } from '../recording.js';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** Never answers when it has no status. */
async function webhook(status) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await json(request) });
    if (status) response.writeHead(status).end();
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { requests, server, url: `http://127.0.0.1:${server.address().port}/hook/key-in-path` };
}

async function tell(settings, message = 'Work remains.') {
  const { run, project } = new Recording(2, { settings: { notify: settings } }).fail('T1');
  await notify(run, run.readSettings().settings, ['hunter2-secret'], { kind: 'ended', ending: 'incomplete', message });
  const events = run.journal.entries.flatMap(({ events }) => events);
  return { project, notices: events.filter(({ type }) => type === 'notice').map(({ message }) => message) };
}

test('posts the occasion, the standing and the commands, without secrets', async () => {
  const { url, requests } = await webhook(204);
  const { notices } = await tell({ webhook: url.replace('//', '//me:p%40ss@') }, 'Saw hunter2-secret.');
  expect(notices).toEqual([]);
  expect(requests).toMatchObject([
    {
      headers: { authorization: `Basic ${btoa('me:p@ss')}` },
      body: { event: 'ended', message: 'Saw [hidden].', ending: 'incomplete', done: 0, total: 2, costUsd: null },
    },
  ]);
  expect(requests[0].body.text).toContain('T1 failed after 1 attempt: ralph-temporal retry T1');
});

test('Slack and Discord get their own shapes, with mentions defused', () => {
  const occasion = { kind: 'needs-person', message: '<!channel> @everyone' };
  const notification = buildNotification(new Recording(1).run, occasion, []);
  const bodyFor = (url) => webhookBody(new URL(url), notification);
  expect(bodyFor('https://hooks.slack.com/services/x')).toEqual({
    text: expect.stringContaining('&lt;!channel&gt; @\u200beveryone'),
    mrkdwn: false,
  });
  expect(bodyFor('https://discord.com/api/webhooks/1/x')).toEqual({
    content: expect.stringContaining('@\u200beveryone'),
    allowed_mentions: { parse: [] },
  });
  expect(bodyFor('https://notdiscord.com/hook')).toMatchObject({ event: 'needs-person' });
});

test('a webhook that refuses or is down leaves a notice without its URL', async () => {
  expect((await tell({ webhook: (await webhook(500)).url })).notices).toEqual(['The notify webhook answered 500.']);
  const { url, server } = await webhook(200);
  server.on('connection', (socket) => socket.resetAndDestroy());
  expect((await tell({ webhook: url })).notices).toEqual([
    expect.stringMatching(/^The notify webhook could not be reached \(\w+\)\.$/),
  ]);
});

test('a command gets JSON and variables, and the message is never run', async () => {
  const message = '$(touch ran) `touch ran`; touch ran';
  const { project, notices } = await tell(
    { command: 'cat > in.json; echo "$RALPH_EVENT $RALPH_MESSAGE" > vars' },
    message,
  );
  expect(notices).toEqual([]);
  expect(JSON.parse(project.read('in.json'))).toMatchObject({ event: 'ended', message });
  expect(project.read('vars')).toBe(`ended ${message}\n`);
  expect(project.has('ran')).toBe(false);
});

test('a command that fails leaves a notice', async () => {
  expect((await tell({ command: 'exit 3' })).notices).toEqual([expect.stringContaining('command exited with 3')]);
});

test('neither a webhook nor a command can hold the run up', async () => {
  const { notices } = await tell({ webhook: (await webhook()).url, command: 'sleep 600' });
  expect(notices).toEqual([expect.stringContaining('TimeoutError'), expect.stringContaining('did not finish')]);
});
