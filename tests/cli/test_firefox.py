"""Some tests of each page again, in Firefox."""

import unittest

import test_collective_page
import test_finding_on_pages
import test_run_page
import test_shared_fleet_page
import test_study_page
from pages import PageTest

from firefox import Firefox  # pages.py puts its folder on the path

CHOSEN = {
    test_finding_on_pages.FindingTest: ("longest_wait", "faults_name", "a_search", "a_reload"),
    test_run_page.RunPageTest: ("the_metrics", "bars_are", "the_pointer", "names_stay"),
    test_shared_fleet_page.SharedFleetPage: ("pools_show", "a_service"),
    test_study_page.StudyPageTest: ("a_search", "a_comparison_shows"),
    test_collective_page.CollectivePageTest: ("which_piece", "first_screen"),
}


def load_tests(loader, _found, _pattern):
    """One Firefox serves them all, since it is slow to start."""
    firefox = Firefox()
    unittest.addModuleCleanup(firefox.close)
    suite = unittest.TestSuite()
    for base, words in CHOSEN.items():
        shared = {"page": firefox, "setUpClass": super(PageTest, base).setUpClass,
                  "__module__": __name__}
        case = type(base.__name__, (base,), shared)
        for word in words:
            [name] = [it for it in loader.getTestCaseNames(base) if word in it]
            suite.addTest(case(name))
    return suite
