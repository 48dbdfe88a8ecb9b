"""Rules: how a row's losses become memberships, update weights and a share of the objective."""
