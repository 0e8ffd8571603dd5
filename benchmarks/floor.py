"""The floor: a bare FastAPI endpoint that decodes an upload with Pillow, selects one row and commits another."""

import io
import os
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, UploadFile
from PIL import Image
from sqlalchemy import Column, Integer, MetaData, Table, insert, select

from app.storage.database import Database

COMMAND = (sys.executable, "-m", "benchmarks.floor")


def serve(port):
    place = (os.environ.get("COUNTERSIGN_DATABASE_URL"), Path(os.environ["COUNTERSIGN_DATA_DIR"]))
    database, app = Database(*place, connections=8), FastAPI()
    uploads = Table("uploads", MetaData(), Column("id", Integer, primary_key=True), Column("width", Integer))
    uploads.create(database.engine)
    find, add = select(uploads).filter_by(id=1), insert(uploads)

    @app.get("/readyz")
    def ready():
        return {}

    @app.post("/v1/accounts/{account_id}/validations")
    def upload(account_id: str, image: UploadFile):
        with Image.open(io.BytesIO(image.file.read())) as picture:
            picture.load()
        with database.write() as connection:
            connection.execute(find).first()
            connection.execute(add, {"width": picture.width})
        return {"width": picture.width}

    uvicorn.run(app, port=port, log_level="warning")


if __name__ == "__main__":
    serve(int(sys.argv[-1]))
