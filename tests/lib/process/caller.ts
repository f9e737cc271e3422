// Usage: caller.ts SPEC wait|die. With `die`, it is killed just after it has handed the job over.
import { runJob } from '../../../src/lib/process/job.js';

const result = runJob(JSON.parse(process.argv[2]!));
if (process.argv[3] === 'die') setImmediate(() => process.kill(process.pid, 'SIGKILL'));
console.log((await result).end);
