import numpy as np

from app.evaluation.balls import Account, fit_factor
from app.evaluation.trials import try_writer
from app.matching.calibration import load_calibration


def test_the_tables_of_distances_decide_as_the_service_does(writers):
    calibration = load_calibration()
    for writer in writers[:6]:
        for forgeries, factor in (0, calibration.alpha), (2, calibration.kappa):
            account = Account.of(writer, 2, forgeries)
            served = try_writer(writer, [writer], 2, forgeries, "hausdorff", calibration)
            assert np.concatenate(account.inside(account.radii(factor))).tolist() == [
                trial.decision == "accept" for trial in served
            ]


def test_the_fitted_factor_is_the_smallest_that_errs_least():
    between, no_clerks = np.array([[0, 20], [20, 0]]), np.zeros((2, 0), int)
    account = Account(between, no_clerks, np.array([[18, 26], [40, 40]]), np.array([[35], [50]]))
    assert fit_factor([account]) == 1.3
    assert fit_factor([account], least=1.5) == fit_factor([], least=1.5) == 1.5
