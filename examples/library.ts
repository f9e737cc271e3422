// Starts a plan, watches it and steers it. In a repository with a prd.json: npx tsx library.ts "AGENT COMMAND"
import { skipTask, startRun, statusOf, steerRun, watchRun } from 'ralph-temporal';

const launched = await startRun({ settings: { agent_cmd: process.argv[2], keep_going: true } });
if (launched) {
  const { run, from, ended } = launched;
  await steerRun(run, 'Keep each change small.');

  for await (const event of watchRun(run, { from })) {
    if (event.type === 'landed') console.log(`${event.id} landed as ${event.commit.slice(0, 7)}`);
    if (event.type === 'asked') await skipTask(run, event.task);
  }
  await ended;
  console.log(`The run is ${statusOf(run).state}.`);
}
