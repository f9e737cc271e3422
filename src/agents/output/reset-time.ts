const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: 1000 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const EPOCH = /(?:resets_at\W+|limit reached\|)(\d{10})\b/i;
const SPAN = /(\d+(?:\.\d+)?) ?(days?|hours?|min(?:ute)?s?|sec(?:ond)?s?|[dhms])(?![a-z])/gi;
const WAIT = new RegExp(`(?:again|retry|resets?) (?:in|after) ((?:${SPAN.source}[ ,]*(?:and )?)+)`, 'i');
const CLOCK = new RegExp(
  '(?:resets?|again)(?: at| on)? ' +
    `(?:(?<weekday>${WEEKDAYS.join('|')})[a-z]*,?(?: at)? )?` +
    `(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)[a-z]*,?(?: (?<year>\\d{4}),?)?(?: at)? )?` +
    '(?<hour>\\d\\d?)(?::(?<minute>\\d\\d))? ?(?<half>[ap])m(?: \\((?<zone>[\\w/+-]+)\\))?',
  'i',
);

/** When a limit ends, in epoch milliseconds, if its message tells. */
export function resetTime(message: string, now = Date.now()): number | undefined {
  const epoch = EPOCH.exec(message)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const wait = WAIT.exec(message)?.[1];
  if (wait) return [...wait.matchAll(SPAN)].reduce((time, span) => time + lengthOf(span), now);
  const clock = CLOCK.exec(message)?.groups;
  return clock && nextTime(clock, now);
}

const lengthOf = ([, count, unit = '']: RegExpMatchArray): number =>
  Math.ceil(Number(count) * (UNITS[unit.charAt(0).toLowerCase()] ?? 0));

function nextTime(
  { weekday, month, day, year, hour, minute, half, zone }: Partial<Record<string, string>>,
  now: number,
) {
  try {
    const wall = new Date(now + offsetOf(zone, now));
    const today = wall.getTime();
    if (month)
      wall.setUTCFullYear(Number(year ?? wall.getUTCFullYear()), MONTHS.indexOf(month.toLowerCase()), Number(day));
    // The seconds are not shown, so the limit may last until that minute is over.
    wall.setUTCHours((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0), Number(minute ?? 0) + 1, 0, 0);
    const isWeekly = weekday && !month;
    if (isWeekly)
      wall.setUTCDate(wall.getUTCDate() + ((WEEKDAYS.indexOf(weekday.toLowerCase()) - wall.getUTCDay() + 7) % 7));
    // A time that has only just passed does not mean tomorrow, nor such a date next year.
    if (!month && wall.getTime() < today - HOUR) wall.setUTCDate(wall.getUTCDate() + (isWeekly ? 7 : 1));
    if (!year && wall.getTime() < today - 180 * DAY) wall.setUTCFullYear(wall.getUTCFullYear() + 1);
    const time = wall.getTime() - offsetOf(zone, wall.getTime() - offsetOf(zone, now));
    return time > now ? time : undefined;
  } catch {
    return undefined; // An unknown zone.
  }
}

/** With no zone, that of this process, which the agent shares. */
function offsetOf(timeZone: string | undefined, time: number): number {
  const named = new Date(time).toLocaleString('en-US', { timeZone, timeZoneName: 'longOffset' });
  const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(named) ?? [];
  return Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}
