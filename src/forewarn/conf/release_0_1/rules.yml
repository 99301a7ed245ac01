# The exchanges' financial tests for Special Treatment. For each board, a later entry replaces an
# earlier one from `first_fiscal_year` on, but a score may use it only once it is `announced`.
- announced: 1998-04-22
  first_fiscal_year: 1997
  boards: [main]
  two_losses: true
  negative_equity: true
  audit_opinion: true
- announced: 2012-07-07
  first_fiscal_year: 2012
  boards: [main]
  two_losses: true
  revenue_under: 10_000_000
  negative_equity: true
  audit_opinion: true
- announced: 2019-03-01
  first_fiscal_year: 2019
  boards: [star]
  loss_with_revenue_under: 100_000_000
  negative_equity: true
  audit_opinion: true
- announced: 2020-06-12
  first_fiscal_year: 2020
  boards: [chinext]
  loss_with_revenue_under: 100_000_000
  negative_equity: true
  audit_opinion: true
- announced: 2020-12-31
  first_fiscal_year: 2020
  boards: [main]
  loss_with_revenue_under: 100_000_000
  negative_equity: true
  audit_opinion: true
- announced: 2021-11-15
  first_fiscal_year: 2021
  boards: [beijing]
  loss_with_revenue_under: 50_000_000
  negative_equity: true
  audit_opinion: true
- announced: 2024-04-30
  first_fiscal_year: 2024
  boards: [main]
  loss_with_revenue_under: 300_000_000
  negative_equity: true
  audit_opinion: true
