export function complete(todos, id) {
  if (!todos.some((todo) => todo.id === id)) throw new Error(`There is no to-do ${id}.`);
  return todos.map((todo) => (todo.id === id ? { ...todo, done: true } : todo));
}
