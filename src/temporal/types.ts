import type { TLSConfig } from '@temporalio/client';

export interface Temporal {
  /** Fits both `Connection.connect` and `NativeConnection.connect`. */
  connectionOptions: {
    address: string;
    tls?: TLSConfig | boolean;
    apiKey?: string;
    metadata?: Record<string, string>;
    channelArgs?: Record<string, number>;
  };
  namespace: string;
  /** Our own server, as opposed to a cluster. */
  local: boolean;
  uiUrl?: string;
}
