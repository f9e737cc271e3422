import type { ClientBackend } from './backend.js';

/** For a run's manifest, or for a request to start one. */
export async function loadBackend({ fleet }: { fleet: boolean }): Promise<ClientBackend> {
  if (fleet) return (await import('../fleet/backend.js')).fleetBackend;
  return (await import('../local/backend.js')).localBackend;
}
