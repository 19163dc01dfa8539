# Fit models with lmerTest, glmer and clmm, and write their values, so that the tests need no R.
#
#   Rscript record.R models.csv FOLDER_OF_DATA r_values.csv
#
# With a fourth argument, `default`, they run with their default settings, as for timing.
suppressMessages({
  library(lmerTest)
  library(ordinal)
})
arguments <- commandArgs(TRUE)
models <- read.csv(arguments[1])
is_exact <- length(arguments) < 4

fit_of <- function(data, formula, family) {
  tight <- list(maxfun = 1e6, rhoend = 1e-9)
  if (family == "gaussian") {
    control <- if (is_exact) lmerControl("bobyqa", optCtrl = tight) else lmerControl()
    lmer(formula, data, control = control)
  } else if (family == "binomial") {
    # At its default tolPwrss, glmer stops short of the random effects' mode.
    control <- if (is_exact) glmerControl("bobyqa", tolPwrss = 1e-12, optCtrl = tight) else glmerControl()
    glmer(formula, data, binomial, control = control)
  } else {
    response <- all.vars(formula)[1]
    data[[response]] <- ordered(data[[response]])
    for (group in unlist(lapply(findbars(formula), function(bar) all.vars(bar[[3]])))) {
      data[[group]] <- factor(data[[group]])
    }
    do.call(clmm, list(formula, data))
  }
}

found <- NULL
for (at in seq_len(nrow(models))) {
  model <- models[at, ]
  data <- read.csv(file.path(arguments[2], paste0(model$data, ".csv.gz")), stringsAsFactors = TRUE)
  seconds <- sum(system.time({
    fit <- fit_of(data, as.formula(model$formula), model$family)
    table <- coef(summary(fit))
  })[c("user.self", "sys.self")])
  found <- rbind(found, data.frame(
    name = model$name, term = rownames(table),
    estimate = signif(table[, 1], 8), se = signif(table[, 2], 6),
    df = if (model$family == "gaussian") signif(table[, "df"], 5) else Inf,
    log_likelihood = round(as.numeric(logLik(fit)), 6), seconds = round(seconds, 3)
  ))
  write.csv(if (is_exact) found[names(found) != "seconds"] else found, arguments[3], row.names = FALSE)
}
