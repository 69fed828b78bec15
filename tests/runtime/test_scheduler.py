from eigenweb.runtime.scheduler import Scheduler


def test_first_come_with_one_place_for_a_student_and_a_core_for_each_in_all():
    scheduler = Scheduler(cores=2)
    arrivals = [("ada", 1), ("ada", 2), ("bo", 3), ("cy", 5), ("di", 4), (None, 6)]
    places = [scheduler.join(owner, arrived) for owner, arrived in arrivals]
    assert [place.is_set() for place in places] == [1, 0, 1, 0, 0, 1]
    scheduler.leave("bo", places[2])
    assert [place.is_set() for place in places[1:5]] == [0, 1, 0, 1]
