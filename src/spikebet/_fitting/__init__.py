"""From features to forecasts: the GLM's solver, its learned penalty, and the folds.

``folds`` cuts a recording, ``sides`` forecasts each fold, and ``outcome`` compares the two sides.
A forecast comes from ``estimators``, or from our own GLM. For that, ``units`` lays the features out
with ``design`` and finds each unit's peak with ``newton``, under a penalty that is given, or
learned in ``penalty``. ``glm`` holds the result.
"""
