"""Between the estimators and the engine: checks, starts, automatic choices and fitted state."""
