import { expect, test } from '@jest/globals';
import { answerFromNetrc } from '../../../src/lib/sandbox/netrc.js';

const NETRC = `# machine example.com login old password gone
machine other.example login default password machine
macdef init
machine example.com login macro password text

machine Example.com\r
  login dev\r
  password "open \\"sesame\\""\r
machine example.com login bot password a#b
default login anyone password everywhere
`;

test.each([
  ['the first entry for its host', 'host=example.com:8443', 'username=dev\npassword=open "sesame"\n'],
  ['the entry of the user that it names', 'host=example.com\nusername=bot', 'username=bot\npassword=a#b\n'],
  ['values that look like keywords', 'host=other.example', 'username=default\npassword=machine\n'],
  ['nothing for another host', 'host=example.com.test', ''],
  ['nothing without a host', 'path=app.git', ''],
])('a request gets %s', (_, fields, answer) => {
  expect(answerFromNetrc(NETRC, `action=get\nprotocol=https\n${fields}\n`)).toBe(answer);
});
