import type { Connection } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../contract.js';

const NAMES = Object.values(SEARCH_ATTRIBUTES);

/** INDEXED_VALUE_TYPE_KEYWORD, without loading the protocol's definitions. */
const KEYWORD = 2;
const DEADLINE_MS = 3000;

/**
 * Whether runs in this namespace may carry our search attributes. Registers them where that is allowed.
 * A workflow that sets an unknown attribute is stuck until it is known, so any doubt means false.
 */
export async function ensureSearchAttributes(connection: Connection, namespace: string): Promise<boolean> {
  // A query needs no operator's rights, and fails on an attribute that the server does not know yet.
  const query = NAMES.map((name) => `${name} = 'none'`).join(' AND ');
  const areUsable = () => succeeds(connection.workflowService.countWorkflowExecutions({ namespace, query }));

  return connection.withDeadline(Date.now() + DEADLINE_MS, async () => {
    if (await areUsable()) return true;
    const searchAttributes = Object.fromEntries(NAMES.map((name) => [name, KEYWORD]));
    await succeeds(connection.operatorService.addSearchAttributes({ namespace, searchAttributes }));
    // The server's parts learn of new attributes one by one, so they are left to the next run.
    return false;
  });
}

const succeeds = (call: Promise<unknown>): Promise<boolean> =>
  call.then(
    () => true,
    () => false,
  );
