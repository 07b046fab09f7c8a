"""What scikit-learn's tools ask of a model. The package never needs scikit-learn."""

import sys
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self


@dataclass(kw_only=True, eq=False)
class Estimator:
    """A dataclass whose fields are its settings. Only `fit` checks them."""

    _role: ClassVar[str]  # "classifier", "regressor" or "transformer"
    _learned_last: ClassVar[str] = "n_features_in_"  # so a fit with it has finished
    _accepts_sparse: ClassVar[bool] = True
    _needs_counts: ClassVar[bool] = False
    _role_tags: ClassVar[dict[str, bool]] = {}  # where it differs from scikit-learn's

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings by name. `deep` is scikit-learn's, and is unused."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change some settings, ready for the next `fit`."""
        if unknown := settings.keys() - self.get_params().keys():
            raise ValueError(
                f"{type(self).__name__} has no setting {min(unknown)!r}. "
                f"Choose from {list(self.get_params())}."
            )
        vars(self).update(settings)
        return self

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            # scikit-learn's tools expect their own kind of ValueError.
            errors = sys.modules.get("sklearn.exceptions")
            error = errors.NotFittedError if errors else ValueError
            raise error(f"This {type(self).__name__} is not fitted. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._learned_last)

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this

        role, reads_text = self._role, self._role == "transformer"
        tags = utils.Tags(role, utils.TargetTags(required=not reads_text))
        role_tags = getattr(utils, f"{role.title()}Tags")(**self._role_tags)
        setattr(tags, f"{role}_tags", role_tags)
        tags.input_tags = utils.InputTags(
            two_d_array=not reads_text,
            string=reads_text,
            sparse=self._accepts_sparse,
            positive_only=self._needs_counts,
        )
        return tags
