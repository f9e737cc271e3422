// Lets this process import the tests and the product as they are written.
import { register } from 'node:module';
import { register as registerTypeScript } from 'tsx/esm/api';

registerTypeScript();
register('./resolve.js', import.meta.url);
