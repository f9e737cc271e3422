import { afterEach } from '@jest/globals';
import { stopUnfinished } from '../unfinished.js';

afterEach(stopUnfinished, 20_000);
