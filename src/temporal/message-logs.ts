// A log is a workflow that no worker runs. Its messages are the signals in its history, to which the server gives one
// order. So it can be written and read while every worker is down, and it adds nothing to the run's own history.
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import { messageOf } from '../lib/errors.js';
import type { LogPage, LogPosition, MessageLogs } from '../run/fleet/message-log.js';
import type { Message } from '../run/fleet/messages.js';
import { Unreachable } from '../run/fleet/remote.js';
import { ifFound } from './client.js';

const WORKFLOW_TYPE = 'fleetJournal';
const UNPOLLED_QUEUE = 'ralph-journals';
export const LOG_SIGNAL = 'entries';

const TIMEOUT_MS = 10_000;
/** Temporal allows 10,000 signals and 50 MB, and warns from 10 MB. */
const MOST_EVENTS = 2000;
const MOST_BYTES = 8_000_000;

export class TemporalLogs implements MessageLogs {
  constructor(
    private readonly connect: () => Promise<Client>,
    private readonly mostEvents = MOST_EVENTS,
  ) {}

  open(name: string): Promise<void> {
    return this.call(async ({ workflow }) => {
      try {
        await workflow.start(WORKFLOW_TYPE, {
          workflowId: name,
          taskQueue: UNPOLLED_QUEUE,
          workflowIdReusePolicy: 'REJECT_DUPLICATE',
          staticSummary: "Gives a fleet's journal its order. It needs no worker.",
        });
      } catch (error) {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      }
    });
  }

  read(name: string, after?: LogPosition): Promise<LogPage | undefined> {
    return this.call(async (client) => {
      const found = await ifFound(client.workflow.getHandle(name).describe());
      if (!found) return undefined;
      const { runId: execution, historyLength: length, historySize = 0, status } = found;
      const known = after?.execution === execution ? after.length : 0;
      return {
        execution,
        length,
        isOpen: status.name === 'RUNNING',
        isFull: length > this.mostEvents || historySize > MOST_BYTES,
        messages: await readSignals(client, name, { execution, length }, known),
      };
    });
  }

  async send(name: string, execution: string, message: Message): Promise<void> {
    await this.call(({ workflow }) => ifFound(workflow.getHandle(name, execution).signal(LOG_SIGNAL, message)));
  }

  async close(name: string): Promise<void> {
    await this.call(({ workflow }) =>
      ifFound(workflow.getHandle(name).terminate('Its entries move to the git remote.')),
    );
  }

  private async call<T>(request: (client: Client) => Promise<T>): Promise<T> {
    try {
      const client = await this.connect();
      return await client.withDeadline(Date.now() + TIMEOUT_MS, () => request(client));
    } catch (error) {
      throw new Unreachable(`Temporal cannot be reached: ${messageOf((error as Error).cause ?? error)}`);
    }
  }
}

/** The history is read from its end, so that only what is new travels. Its events are numbered from 1. */
async function readSignals(client: Client, workflowId: string, upTo: LogPosition, known: number): Promise<unknown[]> {
  const signals: unknown[] = [];
  let nextPageToken: Uint8Array | undefined;
  for (let oldest = upTo.length + 1; oldest > known + 1;) {
    const page = await client.workflowService.getWorkflowExecutionHistoryReverse({
      namespace: client.options.namespace,
      execution: { workflowId, runId: upTo.execution },
      maximumPageSize: Math.min(upTo.length - known, 256),
      nextPageToken,
    });
    for (const { eventId, workflowExecutionSignaledEventAttributes: signal } of page.history?.events ?? []) {
      oldest = Number(eventId);
      const [payload] = signal?.input?.payloads ?? [];
      if (payload && oldest > known && oldest <= upTo.length) signals.push(parsePayload(payload.data));
    }
    if (!(nextPageToken = page.nextPageToken).length) break;
  }
  return signals.reverse();
}

function parsePayload(data?: Uint8Array | null): unknown {
  try {
    return JSON.parse(Buffer.from(data ?? []).toString());
  } catch {
    return undefined;
  }
}
