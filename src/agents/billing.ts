// Run unattended, Claude Code and Codex take an exported API key over the subscription that the user is signed in to,
// and do not ask. Here the subscription comes first, unless the user has chosen the key.
import type { Settings } from '../lib/config/schema.js';
import { getAdapter } from './adapters/index.js';
import type { AgentChoice } from './types.js';

interface Payment {
  keyVariable: string;
  usesKey: boolean;
  hasSubscription: boolean;
}

/** Undefined where no key is exported, or none that could take a subscription's place. */
function choosePayment({ tool }: AgentChoice, settings: Settings): Payment | undefined {
  const billing = tool === 'command' ? undefined : getAdapter(tool).billing;
  const key = billing && process.env[billing.keyVariable]?.trim();
  if (!key) return undefined;
  const hasSubscription = billing.hasSubscription();
  const usesKey = settings.billing ? settings.billing === 'api-key' : !hasSubscription || billing.isKeyApproved?.(key);
  return { keyVariable: billing.keyVariable, usesKey: Boolean(usesKey), hasSubscription };
}

/** The change to the agent's environment that keeps it from a key which it is not to use. */
export function withholdKey(choice: AgentChoice, settings: Settings): Record<string, undefined> {
  const payment = choosePayment(choice, settings);
  return payment && !payment.usesKey ? { [payment.keyVariable]: undefined } : {};
}

/** Who pays for the agent, where an exported key puts that in doubt. */
export function describeBilling(choice: AgentChoice, settings: Settings): string | undefined {
  const payment = choosePayment(choice, settings);
  if (!payment) return undefined;
  const { keyVariable, usesKey, hasSubscription } = payment;
  if (!usesKey)
    return `${choice.tool} uses your subscription, and is not given ${keyVariable}. To have the key billed instead, give --billing api-key.`;
  const billed = `${choice.tool} is billed per token to ${keyVariable}`;
  return hasSubscription
    ? `${billed}, in place of your subscription. To use the subscription, give --billing subscription.`
    : `${billed}.`;
}
