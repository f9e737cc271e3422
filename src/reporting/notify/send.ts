import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { unescape } from 'node:querystring';
import type { Settings } from '../../lib/config/schema.js';
import { messageOf } from '../../lib/errors.js';
import { createFetch } from '../../lib/fetch.js';
import { runJob } from '../../lib/process/job.js';
import type { StoredRun } from '../../run/store.js';
import { buildNotification, webhookBody, type Notification, type Trigger } from './message.js';

const TIMEOUT_MS = 5000;

/** Tells the webhook and the command that the settings name. One that fails only leaves a notice in the journal. */
export async function notify(run: StoredRun, settings: Settings, secrets: string[], trigger: Trigger): Promise<void> {
  const { webhook, command } = settings.notify;
  if (!webhook && !command) return;
  run.journal.refresh();
  const notification = buildNotification(run, trigger, secrets);
  const failures = await Promise.all([
    webhook && post(new URL(webhook), notification).catch(whyUnreachable),
    command && runCommand(run, command, notification, secrets).catch((error) => `command: ${messageOf(error)}`),
  ]);
  for (const failure of failures)
    if (failure) run.journal.append({ type: 'notice', message: `The notify ${failure}.` });
}

async function post(url: URL, notification: Notification): Promise<string | undefined> {
  const headers = new Headers({ 'content-type': 'application/json' });
  if (url.username)
    headers.set(
      'authorization',
      `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`,
    );
  url.username = url.password = '';
  const response = await createFetch()(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(webhookBody(url, notification)),
    // Following one would turn the POST into a GET, and pass for a success.
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  return response.ok ? undefined : `webhook answered ${response.status}`;
}

/** An error's own message may hold the URL, which is a key. */
const whyUnreachable = ({ name, cause }: Error & { cause?: { code?: string } }): string =>
  `webhook could not be reached (${cause?.code ?? name})`;

async function runCommand(
  run: StoredRun,
  command: string,
  notification: Notification,
  secrets: string[],
): Promise<string | undefined> {
  const { event, message, text, branch, ending } = notification;
  const folder = run.path('notify', randomUUID());
  const log = run.path('notify.log');
  const { end, exitCode } = await runJob({
    folder,
    owner: run.owners.commands,
    argv: ['sh', '-c', command],
    cwd: run.manifest.root,
    env: {
      ...process.env,
      RALPH_EVENT: event,
      RALPH_MESSAGE: message,
      RALPH_TEXT: text,
      RALPH_RUN: run.id,
      RALPH_BRANCH: branch,
      RALPH_ENDING: ending,
    },
    input: `${JSON.stringify(notification)}\n`,
    timeoutMs: TIMEOUT_MS,
    log,
    secrets,
  });
  rmSync(folder, { recursive: true, force: true });
  if (end === 'exited' && exitCode === 0) return undefined;
  return `command ${end === 'exited' ? `exited with ${exitCode}` : 'did not finish'}. Its output is in ${log}`;
}
