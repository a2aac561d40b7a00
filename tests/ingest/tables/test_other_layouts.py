"""Agencies' and makers' published columns, with made-up numbers."""

import pytest

from models.import_choices import DepthUnit
from tests.imports import results

LAYOUTS = {
    "EQuIS lab deliverable": (
        "sys_loc_code,sys_sample_code,sample_date,sample_matrix_code,chemical_name,cas_rn,"
        "result_value,result_unit,detect_flag,analytical_method,reporting_detection_limit\n"
        "IN-1,IN-1-0715,07/15/2024,WS,Microcystins,77238-39-2,0.3,ug/L,N,EPA 546,0.3\n"
        "IN-1,IN-1-0715,07/15/2024,WS,Cylindrospermopsin,143545-90-8,,ug/L,N,EPA 545,0.09\n"
        "IN-1,IN-1-0715,07/15/2024,WS,Anatoxin-a,64285-06-9,0.8,ug/L,Y,EPA 545,0.03\n",
        {},
        {"microcystins_ug_l": "<0.3", "cylindrospermopsin_ug_l": "<0.09", "anatoxin_a_ug_l": "0.8"},
    ),
    "California CEDEN": (
        "StationCode,SampleDate,CollectionTime,CollectionDepth,UnitCollectionDepth,SampleTypeCode,"
        "MatrixName,Analyte,Unit,Result,ResultQualCode,MDL,RL,QACode\n"
        "514CLR,2024-07-15,09:30,0.1,m,Grab,samplewater,Microcystins,ug/L,,ND,0.1,0.3,None\n"
        "514CLR,2024-07-15,09:30,0.1,m,Grab,samplewater,Chlorophyll a,ug/L,31,=,0.5,1,None\n"
        "514CLR,2024-07-15,09:35,0.1,m,FieldBlank,blankwater,Chlorophyll a,ug/L,0.6,DNQ,0.5,1,IP\n",
        {},
        {"microcystins_ug_l": "<0.1", "chlorophyll_a_ug_l": "31"},
    ),
    "Chesapeake Bay Program": (
        "Station,SampleDate,SampleTime,TotalDepth,Depth,Layer,SampleType,SampleReplicateType,"
        "Parameter,Qualifier,MeasureValue,Unit,Method,Lab,Problem\n"
        "TF1,7/15/2024,10:00:00,9,0.5,S,D,S1,CHLA,,20,UG/L,L01,MD,\n"
        "TF1,7/15/2024,10:00:00,9,8,B,D,S1,CHLA,,2,UG/L,L01,MD,\n"
        "TF1,7/15/2024,10:00:00,9,0.5,S,D,S1,TP,<,0.01,MG/L,L01,MD,\n",
        {"depth": "0-2", "depth_unit": DepthUnit.METRES},
        {"chlorophyll_a_ug_l": "20", "total_p_mg_l": "<0.01"},
    ),
    "California CDEC": (
        "STATION_ID,DURATION,SENSOR_NUMBER,SENSOR_TYPE,DATE TIME,OBS DATE,VALUE,DATA_FLAG,UNITS\n"
        "LIS,H,25,TEMP W,20240715 0000,20240715 0000,68, ,DEG F\n"
        "LIS,H,25,TEMP W,20240715 0100,20240715 0100,---, ,DEG F\n"
        "LIS,H,25,TEMP W,20240715 0200,20240715 0200,77, ,DEG F\n"
        "LIS,H,1,RIV STG,20240715 0000,20240715 0000,13.3, ,FEET\n",
        {},
        {"temp_w_c": "22.5", "riv_stg_ft": "13.3"},
    ),
    "Environment Canada daily climate": (
        "Longitude (x),Latitude (y),Station Name,Climate ID,Date/Time,Year,Month,Day,Data Quality,"
        "Max Temp (°C),Max Temp Flag,Total Rain (mm),Total Rain Flag\n"
        "-97.2,49.9,ALDER A,5020000,2024-07-15,2024,07,15,†,28.5,E,0.0,T\n"
        "-97.2,49.9,ALDER A,5020000,2024-07-16,2024,07,16,†,,M,4.2,\n",
        {},
        {"max_temp_c": "28.5", "total_rain_mm": "0"},
    ),
    "NOAA buoy": (
        "#YY  MM DD hh mm WDIR WSPD GST  ATMP  WTMP\n#yr  mo dy hr mn degT m/s  m/s  degC  degC\n"
        "2024 07 15 21 40 230  3.0  5.0  22.0    MM\n2024 07 15 21 50 230  4.0  6.0  24.0  21.5\n",
        {},
        {
            "wind_speed_m_s": "3.5",
            "wind_gust_m_s": "5.5",
            "air_temp_c": "23",
            "water_temp_c": "21.5",
        },
    ),
    "German weather service, hourly": (
        "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;RF_TU;eor\n"
        "   44;2024071512;    1;  18.0;  72.0;eor\n   44;2024071513;    1;  20.0;  -999;eor\n",
        {},
        {"tt_tu": "19", "rf_tu": "72"},
    ),
    "England's hydrology archive": (
        "measure,dateTime,date,value,completeness,quality,qcode\n"
        "m1,2024-07-15T00:00:00,2024-07-15,4.0,,Good,\n"
        "m1,2024-07-15T00:15:00,2024-07-15,,,Missing,\n"
        "m1,2024-07-15T00:30:00,2024-07-15,6.0,,Unchecked,\n",
        {},
        {"m1": "5"},
    ),
    "Solinst Levelogger": (
        "Serial_number:\n2100000\nLocation:\nIntake\nLEVEL\nUNIT: m\nOffset: 0.000000 m\n"
        "TEMPERATURE\nUNIT: °C\nDate,Time,ms,LEVEL,TEMPERATURE\n"
        "2024/07/15,10:00:00,0,3.2,21.0\n2024/07/15,11:00:00,0,3.4,22.0\n",
        {},
        {"level": "3.3", "temperature": "21.5"},
    ),
    "ERDDAP with QARTOD flags": (
        "time,sea_water_temperature,sea_water_temperature_qc_agg\nUTC,degree_C,\n"
        "2024-07-15T00:00:00Z,20,1\n2024-07-15T01:00:00Z,33,4\n2024-07-15T02:00:00Z,22,1\n",
        {},
        {"sea_water_temperature_c": "21"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_its_results_and_nothing_else(layout):
    text, options, expected = LAYOUTS[layout]
    assert results(text, **options) == expected
