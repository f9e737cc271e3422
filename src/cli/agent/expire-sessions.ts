import { Checkpoints } from '../../agents/builtin/checkpoints.js';
import { cleanSessions, listSessions, type StoredSession } from '../../agents/builtin/sessions.js';
import type { Settings } from '../../lib/config/schema.js';
import { loadSettings } from '../../lib/config/settings.js';

/**
 * Applies `clean_after_days`, and returns the ids removed. A setting in the repository's own file is not enough to
 * remove a checkpoint.
 */
export function expireSessions(workspace: string, settings: Settings): string[] {
  const days = settings.session.clean_after_days;
  if (!days) return [];
  const usersDays = loadSettings().session.clean_after_days || Infinity;
  const daysFor = ({ folder }: StoredSession): number =>
    new Checkpoints(folder, workspace).list().length ? Math.max(days, usersDays) : days;
  return listSessions()
    .filter((session) => session.workspace === workspace)
    .flatMap((session) => cleanSessions(daysFor(session), [session]));
}
