//! Times from logs, and what can be said about their order.

use std::fmt;

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta};
use serde::Serialize;

use crate::base::text;

/// A time as a log gives it. `main.log` uses its writer's zone and does not say which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Utc(NaiveDateTime),
    Local(NaiveDateTime),
}

impl Time {
    /// Reads `2026-09-14 09:12:00` or `2026-09-14T09:12:00.120Z` at the start of `text`, and returns the
    /// time and its length. Every line of a log passes through here, so it avoids chrono's general
    /// parser.
    pub fn read(text: &[u8]) -> Option<(Time, usize)> {
        let head: &[u8; 19] = text.first_chunk()?;
        if head[4] != b'-'
            || head[7] != b'-'
            || !matches!(head[10], b' ' | b'T')
            || head[13] != b':'
        {
            return None;
        }
        let pair = |at: usize| digits([head[at], head[at + 1]]);
        let millis = match text[19..] {
            [b'.', a, b, c, ..] => digits([a, b, c]),
            _ => None,
        };
        let year = digits([head[0], head[1], head[2], head[3]])?;
        let date = NaiveDate::from_ymd_opt(year.try_into().ok()?, pair(5)?, pair(8)?)?;
        let clock = date.and_hms_milli_opt(pair(11)?, pair(14)?, pair(17)?, millis.unwrap_or(0))?;
        let end = if millis.is_some() { 23 } else { 19 };
        Some(if text.get(end) == Some(&b'Z') {
            (Time::Utc(clock), end + 1)
        } else {
            (Time::Local(clock), end)
        })
    }

    /// Reads a text that starts with a time.
    pub fn parse(text: &str) -> Option<Time> {
        Time::read(text.as_bytes()).map(|(time, _)| time)
    }

    /// What the writer's clock showed.
    pub fn clock(self) -> NaiveDateTime {
        match self {
            Time::Utc(clock) | Time::Local(clock) => clock,
        }
    }

    /// `2026-09-14 09:12`, with `UTC` where that is known.
    pub fn brief(self) -> String {
        let zone = if matches!(self, Time::Utc(_)) { " UTC" } else { "" };
        format!("{}{zone}", self.clock().format("%Y-%m-%d %H:%M"))
    }
}

/// The number that some digits stand for. Their count is a constant, so the compiler unrolls the loops.
#[inline]
fn digits<const COUNT: usize>(text: [u8; COUNT]) -> Option<u32> {
    let values = text.map(|byte| u32::from(byte.wrapping_sub(b'0')));
    values
        .iter()
        .all(|value| *value < 10)
        .then(|| values.iter().fold(0, |number, value| number * 10 + value))
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Time::Utc(clock) => clock.format("%Y-%m-%dT%H:%M:%S%.3fZ").fmt(f),
            Time::Local(clock) => clock.format("%Y-%m-%dT%H:%M:%S").fmt(f),
        }
    }
}

impl Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A zone's distance from UTC, as it was at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Offset {
    pub minutes_east: i16,
    pub known_at: NaiveDateTime,
}

/// What is known of the zone in which local times were written.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zone(pub Option<Offset>);

impl Zone {
    /// The offset implied by one event that was logged in both local time and UTC.
    pub fn from_pair(local: NaiveDateTime, utc: NaiveDateTime) -> Option<Offset> {
        let seconds = (local - utc).num_seconds();
        let quarters = (seconds + 450).div_euclid(900);
        let fits = (seconds - quarters * 900).abs() <= 2 && (-48..=56).contains(&quarters);
        fits.then(|| Offset { minutes_east: (quarters * 15) as i16, known_at: utc })
    }

    /// The earliest and the latest that `time` can be in UTC.
    pub fn bounds(self, time: Time) -> (NaiveDateTime, NaiveDateTime) {
        match (time, self.0) {
            (Time::Utc(utc), _) => (utc, utc),
            (Time::Local(clock), None) => {
                (clock - TimeDelta::hours(14), clock + TimeDelta::hours(12))
            }
            (Time::Local(clock), Some(offset)) => {
                let utc = clock - TimeDelta::minutes(offset.minutes_east.into());
                // Daylight saving may have begun or ended in between.
                let slack =
                    TimeDelta::hours(((utc - offset.known_at).abs() > TimeDelta::days(1)).into());
                (utc - slack, utc + slack + TimeDelta::seconds(1))
            }
        }
    }

    /// Returns the smallest possible time from `earlier` to `later`. It is negative if `later` may come
    /// first.
    pub fn least_gap(self, earlier: Time, later: Time) -> TimeDelta {
        match (earlier, later) {
            (Time::Local(earlier), Time::Local(later)) => later - earlier,
            _ => self.bounds(later).0 - self.bounds(earlier).1,
        }
    }

    /// Whether `time` is certainly before a limit that the user gave. A limit without a zone is also
    /// compared with the time as the log shows it.
    pub fn is_before(self, time: Time, limit: Time) -> bool {
        self.least_gap(time, limit) > TimeDelta::zero()
            || matches!(limit, Time::Local(clock) if time.clock() < clock)
    }

    /// Says how long before `now` the time was, as in `3 hours ago`. Returns `None` if the unknown zone
    /// would make that a guess.
    pub fn ago(self, time: Time, now: NaiveDateTime) -> Option<String> {
        let (earliest, latest) = self.bounds(time);
        let age = now - earliest - (latest - earliest) / 2;
        if age < (latest - earliest) * 2 {
            return None;
        }
        let (number, unit) = match age.num_minutes() {
            0 => return Some("moments ago".to_owned()),
            1..120 => (age.num_minutes(), "minute"),
            120..2880 => (age.num_hours(), "hour"),
            _ => (age.num_days(), "day"),
        };
        Some(format!("{} ago", text::count(number.try_into().ok()?, unit)))
    }
}

/// The value of `--since`.
#[derive(Debug, Clone, Copy)]
pub enum Since {
    Ago(TimeDelta),
    At(Time),
}

impl Since {
    pub fn time(self, now: NaiveDateTime) -> Time {
        match self {
            Since::Ago(span) => Time::Utc(now - span),
            Since::At(time) => time,
        }
    }
}

impl std::str::FromStr for Since {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (number, unit) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let seconds = match unit.trim().trim_end_matches(" ago") {
            "s" | "sec" | "second" | "seconds" => Some(1),
            "m" | "min" | "minute" | "minutes" => Some(60),
            "h" | "hour" | "hours" => Some(3600),
            "d" | "day" | "days" => Some(86_400),
            "w" | "week" | "weeks" => Some(604_800),
            _ => None,
        };
        let ago = seconds
            .zip(number.parse::<u16>().ok())
            .map(|(unit, n)| TimeDelta::seconds(unit * i64::from(n)));
        let zoned =
            || DateTime::parse_from_rfc3339(text).ok().map(|time| Time::Utc(time.naive_utc()));
        let plain = || {
            let whole =
                |padding| Time::read(format!("{text}{padding}").as_bytes()).map(|(time, _)| time);
            ["", ":00", " 00:00:00"].into_iter().find_map(whole)
        };
        ago.map(Since::Ago).or_else(|| zoned().or_else(plain).map(Since::At)).ok_or_else(|| {
            "give a span such as 30m, 2h or 7d, or a date such as 2026-09-14".to_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Time {
        Time::parse(text).unwrap()
    }

    #[test]
    fn an_unknown_zone_leaves_the_order_open() {
        let (failure, success) = (at("2026-10-15T09:00:00.000Z"), at("2026-10-15 11:00:00"));
        assert!(Zone(None).least_gap(failure, success) < TimeDelta::zero());
        let utc = Zone::from_pair(at("2026-10-15 09:00:00").clock(), failure.clock());
        assert_eq!(Zone(utc).least_gap(failure, success), TimeDelta::hours(2));
    }

    #[test]
    fn only_a_whole_quarter_hour_is_a_zone() {
        let utc = at("2026-10-15T03:30:00.900Z").clock();
        assert_eq!(
            Zone::from_pair(at("2026-10-15 09:00:00").clock(), utc).unwrap().minutes_east,
            330
        );
        assert_eq!(Zone::from_pair(at("2026-10-15 09:07:00").clock(), utc), None);
    }

    #[test]
    fn since_takes_spans_and_dates() {
        let now = at("2026-10-15T12:00:00Z").clock();
        let since = |text: &str| text.parse::<Since>().map(|since| since.time(now).to_string());
        assert_eq!(since("2h").unwrap(), "2026-10-15T10:00:00.000Z");
        assert_eq!(since("2026-10-01").unwrap(), "2026-10-01T00:00:00");
        assert_eq!(since("2026-10-01T09:00:00+09:00").unwrap(), "2026-10-01T00:00:00.000Z");
        assert!(since("soon").is_err());
    }
}
