"""What scikit-learn's tools ask of a model. The package never needs scikit-learn."""

import sys
from dataclasses import dataclass, fields
from typing import Any, Self


def sklearn_class(name: str, base: type[Exception]) -> Any:
    """Return scikit-learn's subclass of `base`, if its tools are there to catch it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)


@dataclass(kw_only=True, eq=False)
class Estimator:
    """A dataclass whose fields are its settings. Only `fit` checks them."""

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

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise sklearn_class("NotFittedError", ValueError)(
                f"This {type(self).__name__} is not fitted. Call fit first."
            )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # only scikit-learn calls this

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))
