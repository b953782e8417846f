from autograder.checks import Test, Tests

exercise = Tests(
    tests=[
        Test("assert slowest.shape == (3, 4)", points=0),
        Test('assert sorted(slowest["ms"]) == [1174, 1186, 1235]', points=1, hidden=True),
    ]
)
