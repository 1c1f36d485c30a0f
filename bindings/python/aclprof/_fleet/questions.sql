-- What `aclprof fleet report` asks. DuckDB and Spark both run this text: each statement defines the
-- table that its first line names. docs/reference/fleet.md explains the method. A level is the
-- logarithm of a time, so a difference of levels is a ratio.

-- buckets
-- The runs of one subject do the same work on the same chip, whatever the load is.
SELECT md5(concat_ws(chr(31), r.model, c.chip, r.category, r.name, r.shapes)) AS subject,
       r.model, r.category, r.name, r.shapes, r.host, coalesce(r.device, -1) AS device,
       left(CAST(date_trunc('{period}', r.minute) AS STRING), {period_characters}) AS period, r.bucket,
       CAST(sum(r.count) AS DOUBLE) AS n, CAST(greatest(sum(r.total_ns), 1) AS DOUBLE) AS ns
FROM rollup r JOIN (SELECT DISTINCT capture, chip FROM captures) c ON r.capture = c.capture
WHERE r.day >= DATE '{since}'
GROUP BY ALL;

-- cells
-- One subject on one device in one period. Its level is that of the middle half of its runs.
WITH counted AS (
  SELECT *, ln(ns / n) AS x,
         sum(n) OVER (PARTITION BY subject, host, device, period ORDER BY bucket) AS reached,
         sum(n) OVER (PARTITION BY subject, host, device, period) AS runs
  FROM buckets
), weighed AS (
  SELECT *, greatest(0, least(reached, runs * 3 / 4) - greatest(reached - n, runs / 4)) AS middle
  FROM counted WHERE runs >= 3
)
SELECT subject, model, category, name, shapes, host, device, period, sum(ns) AS total_ns,
       sum(middle * x) / sum(middle) AS level,
       greatest(0, sum(n * x * x) / sum(n) - power(sum(n * x) / sum(n), 2)) / sum(n) AS sampling
FROM weighed GROUP BY ALL;

-- noise
-- How much a subject usually moves from one period to the next. With too few moves of its own, it
-- takes those of its whole category. The factor makes a standard deviation of a median distance.
WITH moves AS (
  SELECT subject, category,
         level - lag(level) OVER (PARTITION BY subject, host, device ORDER BY period) AS move
  FROM cells
), centred AS (
  SELECT *, median(move) OVER (PARTITION BY subject) AS centre FROM moves WHERE move IS NOT NULL
), own AS (
  SELECT subject, category, count(*) AS moves, median(abs(move - centre)) AS distance
  FROM centred GROUP BY ALL
), pooled AS (
  SELECT category, median(abs(move)) AS distance FROM moves GROUP BY ALL
)
SELECT own.subject,
       power(1.05 * CASE WHEN own.moves >= 8 THEN own.distance ELSE pooled.distance END, 2) AS variance
FROM own JOIN pooled ON own.category = pooled.category;

-- rises
-- The period that best splits a device's levels in two, if it stayed slower from there on.
WITH weighed AS (
  SELECT cells.*, 1 / (variance + sampling + 1e-5) AS weight
  FROM cells JOIN noise ON cells.subject = noise.subject
), splits AS (
  SELECT *, sum(weight) OVER earlier AS weight_before, sum(weight) OVER later AS weight_after,
         sum(weight * level) OVER earlier / sum(weight) OVER earlier AS level_before,
         sum(weight * level) OVER later / sum(weight) OVER later AS level_after,
         min(level) OVER later AS lowest_after, sum(total_ns) OVER later AS ns_after
  FROM weighed
  WINDOW earlier AS (PARTITION BY subject, host, device ORDER BY period
                     ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
         later AS (PARTITION BY subject, host, device ORDER BY period DESC
                   ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)
), scored AS (
  SELECT *, level_after - level_before AS rise,
         (level_after - level_before) / sqrt(1 / weight_before + 1 / weight_after) AS deviations
  FROM splits WHERE weight_before IS NOT NULL
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY subject, host, device
                               ORDER BY round(deviations, 6) DESC, period) AS place
  FROM scored
)
SELECT subject, model, category, name, shapes, host, device, period AS since, rise,
       exp(level_before) AS before_ns, exp(level_after) AS after_ns,
       ns_after * (1 - exp(-rise)) AS lost_ns,
       deviations >= 5 AND rise >= {least_rise} AND lowest_after - level_before >= rise / 2 AS counts
FROM ranked WHERE place = 1;

-- slowed_devices
-- Where most operators got slower, the device did.
WITH devices AS (
  SELECT host, device, exp(median(CASE WHEN counts THEN rise END)) - 1 AS change
  FROM rises WHERE category = 'operator' GROUP BY host, device
  HAVING count_if(counts) >= 3 AND 2 * count_if(counts) > count(*)
), votes AS (
  SELECT host, device, since,
         row_number() OVER (PARTITION BY host, device ORDER BY count(*) DESC, since) AS place
  FROM rises WHERE counts AND category = 'operator' GROUP BY host, device, since
)
SELECT host, device, since, change FROM devices JOIN votes USING (host, device) WHERE place = 1;

-- slower
SELECT r.* FROM rises r LEFT JOIN slowed_devices d ON r.host = d.host AND r.device = d.device
WHERE r.counts AND d.host IS NULL;

-- peers
SELECT subject, period, median(level) AS level, count(*) AS devices FROM cells GROUP BY ALL;

-- standings
-- Each device against its peers, in the last period in which it had any.
WITH all_periods AS (
  SELECT c.host, c.device, c.period, median(c.level - p.level) AS excess,
         2 * count_if(c.level - p.level > {least_rise} / 2) > count(*) AS mostly
  FROM cells c JOIN peers p ON c.subject = p.subject AND c.period = p.period
  WHERE c.category = 'operator' AND p.devices >= 3
  GROUP BY c.host, c.device, c.period
), ranked AS (
  SELECT *, row_number() OVER (PARTITION BY host, device ORDER BY period DESC) AS age
  FROM all_periods
)
SELECT host, device, period, exp(excess) - 1 AS change,
       mostly AND excess >= greatest({least_rise}, 5 * deviation) AS counts
FROM ranked CROSS JOIN (SELECT 1.48 * median(abs(excess)) AS deviation FROM all_periods) usual
WHERE age = 1;
