"""Every model on every data set, with the results and a report in one folder."""
