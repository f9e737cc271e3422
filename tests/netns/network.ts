import { createServer, connect, type Server } from 'node:net';
import { execa } from 'execa';

const ip = (...args: string[]): Promise<unknown> => execa('ip', args);

/** A machine of our own making: a network namespace, joined to this one by a link that can be cut. */
export class Machine {
  readonly name: string;
  /** This side of the link, where the machine finds its servers. */
  readonly gateway: string;
  private readonly address: string;
  private readonly relays: Server[] = [];

  constructor(number: number) {
    this.name = `ralph${process.pid % 10_000}-${number}`;
    [this.gateway, this.address] = [`10.213.${number}.1`, `10.213.${number}.2`];
  }

  async create(): Promise<void> {
    const { name } = this;
    await ip('netns', 'add', name);
    await ip('link', 'add', name, 'type', 'veth', 'peer', 'name', 'uplink', 'netns', name);
    await ip('addr', 'add', `${this.gateway}/24`, 'dev', name);
    await ip('-n', name, 'addr', 'add', `${this.address}/24`, 'dev', 'uplink');
    for (const link of ['lo', 'uplink']) await ip('-n', name, 'link', 'set', link, 'up');
    await this.setLink('up');
  }

  /** Lets the machine reach a port on our loopback. */
  async relay(port: number): Promise<void> {
    const relay = createServer((incoming) => {
      const outgoing = connect(port, '127.0.0.1');
      for (const socket of [incoming, outgoing])
        socket
          .setNoDelay()
          .unref()
          .on('error', () => [incoming, outgoing].forEach((end) => end.destroy()));
      incoming.pipe(outgoing).pipe(incoming);
    });
    this.relays.push(relay);
    await new Promise<void>((resolve) => relay.listen(port, this.gateway, resolve));
  }

  async setLink(state: 'up' | 'down'): Promise<void> {
    await ip('link', 'set', this.name, state);
  }

  /** Kills every process on the machine. */
  async powerOff(): Promise<void> {
    const { stdout } = await execa('ip', ['netns', 'pids', this.name], { reject: false });
    if (stdout) await execa('kill', ['-9', ...stdout.split('\n')], { reject: false, shell: true });
  }

  async remove(): Promise<void> {
    await this.powerOff();
    for (const relay of this.relays) relay.close();
    await execa('ip', ['netns', 'delete', this.name], { reject: false });
  }
}
