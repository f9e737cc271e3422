import './typescript.js';

// Each git command forks a worker, at a cost that grows with its memory.
// With glibc, one arena for all threads halves what is copied.
process.env.MALLOC_ARENA_MAX = '1';

export default (await import('../global-setup.ts')).default;
