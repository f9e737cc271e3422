/** Pinned, because the server never migrates its database. */
export const CLI_VERSION = '1.7.0';
