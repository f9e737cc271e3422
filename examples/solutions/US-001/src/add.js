export function add(todos, title) {
  if (!title.trim()) throw new Error('A to-do needs a title.');
  const id = Math.max(0, ...todos.map((todo) => todo.id)) + 1;
  return [...todos, { id, title: title.trim(), done: false }];
}
