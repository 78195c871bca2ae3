import pickle
import random

from retrolight.cache import Cache


def hit_rate(cache, keys, turns=8):
    for _ in range(turns):
        hits = 0
        for key in keys:
            hits += key in cache
            if key not in cache:
                cache.keep(key, key)
    return hits / len(keys)


def test_a_cycle_that_is_slightly_too_long_still_mostly_hits():
    assert hit_rate(Cache(1000), range(1000)) == 1
    assert hit_rate(Cache(1000), range(1050)) > 0.85


def test_a_new_working_set_takes_the_place_of_an_old_one():
    cache = Cache(1000)
    hit_rate(cache, range(1000))
    assert hit_rate(cache, range(5000, 5500)) > 0.97


def test_it_keeps_to_its_budget_and_leaves_the_games_random_numbers_alone():
    cache, before = Cache(100), random.getstate()
    for number in range(500):
        cost = number % 13 + 1
        cache.keep(number % 40, cost, cost)
        assert sum(cache.values()) <= 100
    assert random.getstate() == before and pickle.loads(pickle.dumps(cache)) == {}
