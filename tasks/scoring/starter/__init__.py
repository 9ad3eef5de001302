"""The starter models: weights learned on OULAD, which score a site from its first night."""

from stillhere.tasks.scoring.starter.weights import Starter, shipped

__all__ = ["Starter", "shipped"]
