// The chat in a real terminal. Needs tmux.
import { expect, test } from '@jest/globals';
import { projectWithModel } from '../agents/builtin/cli.js';
import { call, done } from '../agents/builtin/script.js';
import { printPid } from '../support/processes.js';
import { until } from '../support/project.js';
import { EMPTY_EDITOR, terminalIn } from './terminal.js';

async function chatWith(...model: Parameters<typeof projectWithModel>) {
  const { project, requests } = await projectWithModel(...model);
  const terminal = await terminalIn(project);
  await terminal.press('ralph agent --checkpoint start', 'Enter');
  await terminal.see(EMPTY_EDITOR);
  return { project, requests, ...terminal };
}

test('a chat shows a diff, asks before it overwrites, and passes on an answer', async () => {
  const write = { text: 'I will replace it.', ...call('write_file', { path: 'a.txt', content: 'new\n' }) };
  const script = [write, call('ask_user', { question: 'Which colour?' }), done('Replaced.')];
  const { project, requests, screen, press, see, say } = await chatWith(script, { 'a.txt': 'old\n' });
  await say('Replace a.txt');
  await see(
    /plan +I will replace it\.\nact +write_file a\.txt\n.*\n +-old\n +\+new\n.*Overwrite a\.txt\?\n.*Yes\n.*No/,
  );
  expect(await screen('-e')).toContain('\u001b[32m+new');
  await press('Up', 'Enter');
  await see(/◆ +Which colour\?/);
  await press('Blue', 'Enter');
  await see(/Done: Replaced\.\n.*360 tokens, cost \$0\.\d+\n/);
  expect([project.read('a.txt'), requests[2]!.latest]).toEqual(['new\n', 'Blue']);
});

test("a command can be allowed just once, and a refusal's words reach the model", async () => {
  const script = [call('run_command', { command: 'touch one' }), call('run_command', { command: 'touch two' }), done()];
  const { project, requests, press, see, say } = await chatWith(script);
  await say('Go');
  await see(/touch one\n.*just once/);
  await press('Down', 'Enter');
  await see(/touch two\n.*just once/);
  await press('Enter');
  await see(/What should it do instead/);
  await press('Leave it', 'Enter');
  await see(/Done: /);
  expect([project.has('one'), project.has('two')]).toEqual([true, false]);
  expect(requests[2]!.latest).toContain('The user declined, and said: Leave it');
});

test.each(['Escape', 'C-c'])('%s cancels the task and ends its command, and the chat goes on', async (key) => {
  const script = [
    call('run_command', { command: `${printPid()} > "$NOTES/pid"; sleep 600` }),
    { text: 'Nothing runs.' },
  ];
  const { project, requests, press, see } = await chatWith(script);
  await press('Wait', 'Enter');
  await see(/any later command in this session/);
  await press('Up', 'Enter');
  const command = Number(await until(() => project.note('pid')));
  await press('What runs?');
  await press(key);
  await see(/Cancelled\.\n[^]*─\nWhat runs\? *\n─+$/);
  expect(() => process.kill(command, 0)).toThrow();

  await press('Enter');
  await see(/Nothing runs\./);
  expect(requests[1]!.text).toMatch(/Wait[^]*cut off[^]*What runs\?$/);
});

test('Esc at a question cancels the task', async () => {
  const { project, press, see, say } = await chatWith([call('run_command', { command: 'touch one' })]);
  await say('Go');
  await see(/just once/);
  await press('Escape');
  await see(/Cancelled\./);
  await see(EMPTY_EDITOR);
  expect(project.has('one')).toBe(false);
});

test('@ completes and attaches a file, ! shows the model a command, and the reply is rendered', async () => {
  const script = [{ text: '# Found\n\nIt is **bold**.\n\n| a | b |\n|---|---|\n| 1 | 2 |' }];
  const { requests, screen, press, see, say } = await chatWith(script, { 'src/colours.txt': 'Crimson\n' });
  await say('!echo $((6 * 7))');
  await see(/\n42\n/);
  await see(EMPTY_EDITOR);
  await press('Explain @colo');
  await see(/src\/colours\.txt/);
  await press('Tab', 'Enter');
  await see(/Attached src\/colours\.txt\nplan +Found\n\n +It is bold\.\n\n +┌/);
  expect(await screen('-e')).toContain('\u001b[1mbold');
  expect(requests[0]!.text).toMatch(/\n42\n[^]*Crimson[^]*Explain @src\/colours\.txt$/);
});

test('commands are answered without the model, and /clear empties the conversation', async () => {
  const { requests, press, see, say } = await chatWith([{ text: 'Noted.' }]);
  await say('Remember this');
  await see(/Noted\./);
  for (const [command, answer] of [
    ['/help', /\/checkpoint NAME +save[^]*!COMMAND/],
    ['/status', /\nSo far: 120 tokens/],
    ['/checkpoint mine', /checkpoint revert 2 /],
    ['/zzz', /There is no command \/zzz/],
    ['/clear', /empty again/],
  ] as const) {
    await say(command);
    await see(answer);
  }
  await say('Begin anew');
  await see(/anew\s+plan +Noted\./);
  expect(requests.map(({ text }) => text.includes('Remember this'))).toEqual([true, false]);
  await see(EMPTY_EDITOR);
  await press('Up');
  await see(/─\nBegin anew *\n─+$/);
  await press('C-c', 'C-d');
  await see(/\[exit 0\]$/);
});

test('a chat can be reverted, the revert undone, and the chat resumed', async () => {
  const { project, press, see, say } = await chatWith([call('write_file', { path: 'a.txt', content: '' }), done()]);
  await say('Write a.txt');
  await see(/Done: /);
  await say('quit');
  await see(/\[exit 0\]$/);

  expect(await project.cli(['checkpoint', 'revert', 'start', '--no-confirm'])).toMatchObject({ exitCode: 2 });
  await press('clear; ralph checkpoint revert 1 --no-confirm', 'Enter');
  await see(/added +a\.txt\n.*Revert the files and the conversation/);
  await press('y');
  await see(/Reverted\..*\n\[exit 0\]$/);
  expect(project.has('a.txt')).toBe(false);

  await press('clear; ralph checkpoint revert before-revert', 'Enter');
  await see(/◆ +Revert the files/);
  await press('y');
  await see(/revert 3 .*\n\[exit 0\]$/);
  await press('ralph agent', 'Enter');
  await see(/Resume session \w+ \(done: Write a\.txt\)\?/);
  await press('y');
  await see(/Resumed session/);
});
