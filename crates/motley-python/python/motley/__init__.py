"""Find and understand the clusters in a table of numbers and categories.

>>> from motley import Motley
>>> model = Motley().fit(frame)
>>> model.labels_, model.verdict_, model.cluster_names_
"""

from motley._comparison import compare
from motley._distances import gower_distances
from motley._estimator import Motley
from motley._native import VERSION

__all__ = ["Motley", "compare", "gower_distances"]
__version__ = VERSION
