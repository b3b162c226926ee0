# Makes success.csv: the chance that a trial of two risks passes its score test, summed over every pair of counts.
#
#     Rscript tests/calculations/reference/success.R > tests/calculations/reference/success.csv
#
# The effect has a normal prior on the analysis scale. Beside a `prior` it is truncated, and a false hypothesis is no effect.
rows <- list()
add <- function(measure, direction, control_risk, effect, size_per_arm, mean, spread,
                allocation = 1, margin = NA, benchmark = NA, prior = NA) {
  row <- as.data.frame(mget(names(formals())))
  family <- make.link(switch(measure, "risk ratio" = "log", "odds ratio" = "logit", "identity"))
  link <- family$linkfun
  unlink <- switch(measure, "risk ratio" = exp, "odds ratio" = plogis, identity)
  slope <- function(p) 1 / family$mu.eta(link(p))
  analysis <- if (measure == "risk difference") identity else log
  sign <- if (direction == "higher") 1 else -1
  null <- if (!is.na(margin)) -sign * abs(analysis(margin)) else if (!is.na(benchmark)) analysis(benchmark) else 0
  nc <- size_per_arm; nt <- ceiling(nc * allocation)
  controls <- which(dbinom(0:nc, nc, control_risk) > 1e-12) - 1
  pt <- rep((0:nt) / nt, length(controls)); pc <- rep(controls / nc, each = nt + 1)

  qc <- qt <- (nt * pt + nc * pc) / (nt + nc)
  if (null != 0) {
    low <- 0 * pt + 1e-13; high <- 0 * pt + 1 - 1e-13
    for (step in 1:45) {
      qc <- (low + high) / 2; qt <- unlink(link(qc) + null); inside <- qt > 0 & qt < 1
      q <- ifelse(inside, qt, 0.5)
      score <- nt * (pt - q) / (q * (1 - q) * slope(q)) + nc * (pc - qc) / (qc * (1 - qc) * slope(qc))
      up <- ifelse(inside, score > 0, qt <= 0)
      low <- ifelse(up, qc, low); high <- ifelse(up, high, qc)
    }
  }
  qt <- pmin(pmax(qt, 1e-13), 1 - 1e-13); qc <- pmin(pmax(qc, 1e-13), 1 - 1e-13)
  z <- (slope(qt) * (pt - qt) - slope(qc) * (pc - qc)) /
    sqrt(slope(qt)^2 * qt * (1 - qt) / nt + slope(qc)^2 * qc * (1 - qc) / nc)
  passes <- matrix(sign * z > qnorm(0.975), nt + 1) %*% dbinom(controls, nc, control_risk)
  power <- Vectorize(function(x) sum(passes * dbinom(0:nt, nt, min(1, max(0, unlink(link(control_risk) + x))))))

  x <- mean + spread * seq(-6, 6, length.out = 4001)
  weights <- dnorm(x, mean, spread) * (is.na(prior) | sign * (x - null) > 0)
  chance <- if (spread == 0) power(mean) else weighted.mean(power(x), weights)
  row$success <- signif(if (is.na(prior)) chance else prior * chance + (1 - prior) * power(null), 6)
  rows[[length(rows) + 1]] <<- row
}

add("risk ratio", "lower", 0.1, 0.3, 194, -1.2, 0.7)
add("risk ratio", "lower", 0.4, 0.1, 20, -2.3, 0)
add("risk ratio", "lower", 0.02, 0.2, 491, -1.6, 1, allocation = 2, prior = 0.6)
add("risk ratio", "higher", 0.6, 1.4, 54, 0.34, 0.2)
add("risk ratio", "lower", 0.3, 0.9, 4000, -0.1, 0.06, allocation = 0.5)
add("risk ratio", "lower", 0.1, 0.3, 300, -1.2, 0.4, benchmark = 0.7, prior = 0.5)
add("risk ratio", "lower", 0.7, 1, 80, 0.05, 0.1, margin = 1.3)
add("odds ratio", "higher", 0.05, 4, 101, 1.4, 0.8, prior = 0.3)
add("odds ratio", "higher", 0.8, 1, 150, -0.1, 0.3, margin = 0.5)
add("risk difference", "lower", 0.1, -0.08, 138, -0.08, 0.05)
add("risk difference", "higher", 0.95, 0, 75, -0.01, 0.03, margin = 0.1)
add("risk difference", "lower", 0.02, 0, 60, 0.01, 0.02, margin = 0.1, allocation = 3)
add("risk difference", "higher", 0.05, 0, 60, 0, 0.03, margin = 0.2)
write.csv(do.call(rbind, rows), row.names = FALSE, na = "", quote = FALSE)
