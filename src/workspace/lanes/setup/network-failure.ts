// In the words of npm, pnpm, Yarn, Bun, pip, uv, Cargo, Go, git and curl. A package that does not exist is none of these.
const SIGNS = [
  /\b(ENOTFOUND|EAI_AGAIN|ECONNRESET|ECONNREFUSED|ETIMEDOUT|ESOCKETTIMEDOUT|ENETUNREACH|EHOSTUNREACH|ERR_SOCKET_TIMEOUT|ConnectionRefused|ConnectionClosed)\b/,
  /\b(code E|ERR_PNPM_FETCH_|returned error: |HTTP error |Response Code: )(429|50[0234])\b/,
  /\b(429 Too Many Requests|502 Bad Gateway|503 Service Unavailable|504 Gateway Time-?out)\b/i,
  /\b(could(n't| not) resolve host|failure in name resolution|name or service not known|no such host|dns error)\b/i,
  /\b(network is unreachable|connection (timed out|reset by peer)|TLS handshake timeout|i\/o timeout|read timed out|socket hang up)\b/i,
  /\b(trouble with your network connection|spurious network error|failed to establish a new connection|error sending request for url)\b/i,
];

/** The last line of a failed set-up's output that blames the network, if any does. */
export const findNetworkFailure = (output: string): string | undefined =>
  output.split('\n').findLast((line) => SIGNS.some((sign) => sign.test(line)));
