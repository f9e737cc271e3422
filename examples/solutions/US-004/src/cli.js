import { add } from './add.js';
import { complete } from './complete.js';
import { load, save } from './store.js';

function apply(todos, [command = 'list', ...words]) {
  if (command === 'add') return add(todos, words.join(' '));
  if (command === 'done') return complete(todos, Number(words[0]));
  if (command === 'list') return todos;
  throw new Error('Use: add TITLE, done ID or list.');
}

try {
  const path = process.env.TODO_FILE ?? 'todos.json';
  const todos = apply(load(path), process.argv.slice(2));
  save(path, todos);
  for (const { id, title, done } of todos) console.log(`[${done ? 'x' : ' '}] ${id} ${title}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
