import { redact } from '../../lib/secrets/redact.js';
import { oneLine, printable } from '../../lib/text.js';
import type { Ending } from '../../run/event-parts.js';
import type { StoredRun } from '../../run/store.js';
import { spendingText } from '../format.js';
import { tally } from '../outcome.js';
import { statusOf, type RunStatus } from '../status.js';

export interface Trigger {
  kind: 'ended' | 'limit' | 'needs-person';
  message: string;
  /** With `ended`. The journal cannot tell: the ending is recorded last, so that a crash loses no announcement. */
  ending?: Ending['kind'];
}

export interface Notification extends Pick<RunStatus, 'run' | 'branch' | 'done' | 'total' | 'costUsd'> {
  event: Trigger['kind'];
  ending: Trigger['ending'];
  message: string;
  /** A few lines for a person: the message, where the run stands, and the commands that it needs. */
  text: string;
  repository: string;
}

const MOST_NEEDS = 5;
const DISCORD_LENGTH = 2000;

export function buildNotification(run: StoredRun, trigger: Trigger, secrets: string[]): Notification {
  const status = statusOf(run);
  const { branch, done, total, costUsd, needsPerson } = status;
  const repository = run.manifest.repositoryName;
  const line = (text: string): string => oneLine(redact(printable(text), secrets), 1000);
  const needs = needsPerson.slice(0, MOST_NEEDS).map(({ task, headline, message, remedies }) => {
    return task ? `${task.id} ${headline}: ${remedies[0]?.command}` : message;
  });
  const message = line(trigger.message);
  const text = [`${repository} (${branch}): ${message}`, `${tally(status)}; ${spendingText(status)}`, ...needs]
    .map(line)
    .join('\n');
  const { kind: event, ending } = trigger;
  return { event, ending, message, text, run: run.id, repository, branch, done, total, costUsd };
}

/** No shape lets a task's title or an agent's question call on a whole channel. */
export function webhookBody({ hostname, pathname }: URL, notification: Notification): object {
  const text = notification.text.replaceAll('@', '@\u200b');
  const isDiscord = /(^|\.)discord(app)?\.com$/.test(hostname);
  if (/^hooks\.slack(-gov)?\.com$/.test(hostname) || (isDiscord && pathname.endsWith('/slack')))
    return { text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'), mrkdwn: false };
  if (isDiscord) return { content: text.slice(0, DISCORD_LENGTH), allowed_mentions: { parse: [] } };
  // Mattermost, Rocket.Chat and Google Chat show `text`.
  return { ...notification, text };
}
