import getPort, { clearLockedPorts, portNumbers } from 'get-port';
import { homePath } from '../../lib/config/home.js';
import { digest } from '../../lib/text.js';
import { HOST, type Ports } from './files.js';

const TEMPORAL_PORT = 7233;
const UI_OFFSET = 1000;

/** The ports of last time if they are free, so that a live worker finds the server again. */
export async function choosePorts(last?: Ports): Promise<Ports> {
  // get-port otherwise refuses for a while the ports that it has handed out.
  clearLockedPorts();
  const first = firstPort();
  const free = (wanted: number | undefined, from: number) =>
    getPort({ host: HOST, port: [wanted ?? from, ...portNumbers(from, from + 100)] });
  return { port: await free(last?.port, first), uiPort: await free(last?.uiPort, first + UI_OFFSET) };
}

/**
 * Each further home has ports of its own: were they shared, one server could take another's place during a restart,
 * and get its workers. They lie below the range that outgoing connections use.
 */
const firstPort = (): number =>
  process.env.RALPH_HOME ? 10_000 + (parseInt(digest(homePath()), 16) % 20_000) : TEMPORAL_PORT;
