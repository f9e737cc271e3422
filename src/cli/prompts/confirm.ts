import { askYesOrNo, canAsk } from './questions.js';

/** With no terminal, the answer is no. */
export const confirm = async (question: string): Promise<boolean> => canAsk() && (await askYesOrNo(question)) === true;
