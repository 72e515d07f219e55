"""Forecasting in three steps: `prepare` reads, `compute` touches no workbook, and `deliver` writes."""

from dataclasses import dataclass, replace

from xlnn.books.book import Book
from xlnn.commands.models import choose_name, dated
from xlnn.commands.outcome import Outcome
from xlnn.commands.tables import find_table
from xlnn.modeling.forecasting.forecast import forecast_history, read_job
from xlnn.modeling.forecasting.history import History
from xlnn.modeling.forecasting.result import Forecast
from xlnn.modeling.model import Model
from xlnn.progress import Watch, unwatched
from xlnn.settings import Settings
from xlnn.sheets.forecast_sheet import forecast_sheet
from xlnn.sheets.model_sheet import model_sheet


@dataclass(frozen=True)
class Job:
    history: History
    settings: Settings
    model: Model | None = None  # a saved one, to use without training


@dataclass(frozen=True)
class ForecastOutcome(Outcome):
    forecast: Forecast


def prepare(source: Book, target: Book, settings: Settings, model: Model | None = None) -> Job:
    """Read the series from `source`, for sheets that will go in `target`."""
    wanted = settings.target or (
        tuple(known.reading.name for known in model.preparation.targets) if model else ()
    )
    history, settings = read_job(find_table(source, replace(settings, target=wanted)), settings, model)
    if model is None:
        settings = replace(
            settings, name=choose_name(target, settings.name, [history.target.name], forecasts=True)
        )
    return Job(history, settings, model)


def compute(job: Job, watch: Watch = unwatched) -> ForecastOutcome:
    forecast = forecast_history(job.history, job.settings, model=job.model, watch=watch)
    model = job.model or dated(forecast.model)
    sheets = [forecast_sheet(forecast), *([] if job.model else [model_sheet(model)])]
    notes = list(job.history.notes)
    return ForecastOutcome(sheets, forecast.sentences, model, forecast, facts=forecast.facts(), notes=notes)
