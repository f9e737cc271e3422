import { Client, Connection } from '@temporalio/client';

/** A client of the server that the tests share, as anyone on this machine could make one. */
export async function withTemporal<T>(
  use: (client: Client) => Promise<T>,
  address = process.env.RALPH_TEST_TEMPORAL_ADDRESS,
): Promise<T> {
  const connection = await Connection.connect({ address });
  try {
    return await use(new Client({ connection }));
  } finally {
    await connection.close();
  }
}

/** A workflow's history, with every payload decoded. */
export async function historyText(client: Client, workflowId: string): Promise<string> {
  const history = await client.workflow.getHandle(workflowId).fetchHistory();
  const texts: string[] = [];
  const collect = (value: unknown): void => {
    if (value instanceof Uint8Array) texts.push(Buffer.from(value).toString());
    else if (value && typeof value === 'object') Object.values(value).forEach(collect);
    else texts.push(String(value));
  };
  collect(history);
  return texts.join('\n');
}
