# The models of this folder, in R. Run it with `Rscript analysis.R`, or from this folder in RStudio.
# It needs install.packages(c("lmerTest", "ordinal")). R may take minutes for a large model.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
trials <- read.csv(
  file.path(folder, "trials.csv"),
  check.names = FALSE, encoding = "UTF-8", na.strings = "", colClasses = "character"
)

# The tolerances are tighter than lme4's own, at which it may stop short of the optimum.
fit_model <- function(formula, data, family) {
  tight <- list(maxfun = 1e6, rhoend = 1e-8)
  if (family == "gaussian") {
    lmerTest::lmer(formula, data, control = lme4::lmerControl("bobyqa", optCtrl = tight))
  } else if (family == "binomial") {
    control <- lme4::glmerControl("bobyqa", tolPwrss = 1e-12, optCtrl = tight)
    lme4::glmer(formula, data, binomial, control = control)
  } else {
    # clmm needs an ordered response, and || written out as separate terms. Newer versions of lme4
    # have moved the functions for that to the package reformulas, which they install.
    home <- if (requireNamespace("reformulas", quietly = TRUE)) "reformulas" else "lme4"
    findbars <- getExportedValue(home, "findbars")
    nobars <- getExportedValue(home, "nobars")
    data$.answer <- ordered(eval(formula[[2]], data))
    bars <- sprintf("(%s)", sapply(findbars(formula), deparse1))
    terms <- c(deparse1(nobars(formula)[[3]]), bars)
    do.call(ordinal::clmm, list(reformulate(terms, ".answer"), quote(data)))
  }
}
