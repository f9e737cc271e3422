const TESTS = new URL('../..', import.meta.url).href;
const GLOBALS = new URL('globals.js', import.meta.url).href;
/** It changes the process, which a worker has only one of. */
const SHARED = new URL('../command.ts', import.meta.url).href;

/** Each test file is imported with a query of its own. Its helpers inherit that, so their hooks and state are its own too. */
export async function resolve(specifier, context, next) {
  const resolved = await next(specifier === '@jest/globals' ? GLOBALS : specifier, context);
  const query = context.parentURL?.match(/\?test-file=\d+$/)?.[0];
  const [url] = resolved.url.split('?');
  if (!url.startsWith(TESTS) || !query) return resolved;
  return { ...resolved, url: url === SHARED ? url : url + query };
}
