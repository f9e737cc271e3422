import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { tempFolder } from '../support/folders.js';

export const SERVER_NAME = 'temporal.test';

/** An authority, and a certificate from it for each side. Gives the path of `ca.pem`, `client.key` and so on. */
export function makeCertificates(): (file: string) => string {
  const cwd = tempFolder();
  const make = (name: string, more = '') =>
    execaSync(
      'openssl',
      `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem${more}`.split(
        ' ',
      ),
      { cwd },
    );
  const signed = ' -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  make('ca');
  make('server', `${signed} -addext subjectAltName=DNS:${SERVER_NAME}`);
  make('client', signed);
  return (file) => join(cwd, file);
}

/** Stands before the shared server as a cluster's gateway would: mTLS, an API key, and no operator's rights. */
export async function startProxy(path: (file: string) => string, apiKey: string) {
  const upstream = connect(`http://${process.env.RALPH_TEST_TEMPORAL_ADDRESS}`);
  const [ca, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((file) => readFileSync(path(file)));
  const proxy = createSecureServer({ ca, cert, key, requestCert: true });
  const sockets: Socket[] = [];
  proxy.on('connection', (socket) => sockets.push(socket));

  proxy.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
    stream.on('error', () => {});
    const refuse = (status: number) =>
      stream.respond(
        { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': status, 'grpc-message': 'Refused' },
        { endStream: true },
      );
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(16);
    if (headers[':path']?.includes('OperatorService')) return refuse(7);

    const call = stream.pipe(upstream.request({ ...headers, ':scheme': 'http' })).on('error', () => {});
    stream.on('close', () => call.close());
    let trailers = {};
    call.on('trailers', (received) => (trailers = received));
    call.on('response', (response) => {
      if (stream.closed || stream.destroyed) return;
      if ('grpc-status' in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
  });

  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    close() {
      for (const each of [upstream, ...sockets]) each.destroy();
      proxy.close();
    },
  };
}
